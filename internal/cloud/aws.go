package cloud

import (
	"context"
	"encoding/base64"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// EKS takes a token for 15 minutes from its signing, whatever X-Amz-Expires says.
const eksTokenLife = 14 * time.Minute

// eksTokens signs, with the default credentials or the role that they assume, a request by which EKS asks STS who we are.
func eksTokens(login Login) *Tokens {
	return &Tokens{issuer: "AWS", issue: func(ctx context.Context) (string, time.Time, error) {
		if login.ClusterName == "" {
			return "", time.Time{}, errors.New("the EKS cluster's name is not given")
		}
		settings, err := config.LoadDefaultConfig(ctx,
			config.WithSharedConfigProfile(login.Profile), config.WithRegion(login.Region), config.WithDefaultRegion("us-east-1"))
		if err != nil {
			return "", time.Time{}, err
		}
		if login.RoleARN != "" {
			named := func(options *stscreds.AssumeRoleOptions) { options.RoleSessionName = "driftaudit" }
			settings.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), login.RoleARN, named))
		}
		credentials, err := settings.Credentials.Retrieve(ctx)
		if err != nil {
			return "", time.Time{}, err
		}
		expiry := time.Now().Add(eksTokenLife)
		if credentials.CanExpire && credentials.Expires.Before(expiry) {
			expiry = credentials.Expires
		}
		client := sts.NewFromConfig(settings, sts.WithAPIOptions(
			smithyhttp.SetHeaderValue("x-k8s-aws-id", login.ClusterName), smithyhttp.SetHeaderValue("X-Amz-Expires", "60")))
		signed, err := sts.NewPresignClient(client).PresignGetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
		if err != nil {
			return "", time.Time{}, err
		}
		return "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(signed.URL)), expiry, nil
	}}
}
